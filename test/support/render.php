<?php
// Settings for a MediaWiki that renders many texts in one request: POST a JSON list to api.php?language=CODE.
// Its titles have subpages, and each template is a stub from $templates, where '*' stands for all others.

use MediaWiki\MediaWikiServices;

$wgLanguageCode = $_GET['language'] ?? 'en';
$wgNamespacesWithSubpages[NS_MAIN] = true;
$wgInterwikiCache['__list:wiki'] = 'wikt de nl';
$wgInterwikiCache['wiki:nl'] = '0 https://nl.wikipedia.org/wiki/$1';
wfLoadExtensions( [ 'Poem', 'ImageMap' ] );

$wgHooks['ApiBeforeMain'][] = static function () {
	if ( $_SERVER['REQUEST_METHOD'] !== 'POST' ) {
		return;
	}
	set_time_limit( 0 );
	[ 'texts' => $texts, 'templates' => $templates ] = json_decode( file_get_contents( 'php://input' ), true );
	$options = ParserOptions::newFromAnon();
	$options->setTemplateCallback( static fn ( $title ) => [
		'text' => $templates[$title->getText()] ?? $templates['*'],
		'finalTitle' => $title,
	] );
	$parser = MediaWikiServices::getInstance()->getParser();
	$render = static fn ( $text ) => $parser->parse( $text, Title::newFromText( 'Zed' ), $options )->getText();
	echo json_encode( array_map( $render, $texts ), JSON_INVALID_UTF8_SUBSTITUTE );
	exit;
};
